"""An LMS on loopback. The protocol is lti1p3platform's; only the pages and the tables are ours."""

import json
import threading
from functools import cache
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

from lti1p3platform import service_connector as services
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.membership import Context
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.score import UpdateScoreStatus
from pylti1p3.dynamic_registration import generate_key_pair

ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership#"


@cache
def key_pair(_name):
    return generate_key_pair(2048)


class Platform(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, registration):
        self._registration = registration

    def get_registration_by_params(self):
        return self._registration


class Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return url


class Message(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return launch_data


class Grades(services.AssignmentsGradesService):
    find_lineitems = find_lineitem = create_lineitem = None
    update_lineitem = delete_lineitem = get_results = None

    def update_score(self, item, score):
        if score["userId"] in self.lms.refusing:
            return UpdateScoreStatus.NOTAPPLIED
        if score["timestamp"] < self.lms.scores.get((item, score["userId"]), score)["timestamp"]:
            return UpdateScoreStatus.OLD_TIMESTAMP
        self.lms.scores[item, score["userId"]] = score
        return UpdateScoreStatus.SUCCESS


class Members(services.NamesRoleProvisioningService):
    def get_context_by_id(self):
        return Context(id="course", label="", title="")

    def get_member_data_page(self, page=1, limit=2):
        end, people = int(page) * int(limit), self.lms.members
        return {"content": people[end - int(limit) : end], "has_next": end < len(people)}


class Lms:
    """Its pages are on another site than the tool's, so cookies in its frame are third-party."""

    def __init__(self, tool):
        self.scores, self.members, self.items, self.refusing = {}, [], {}, set()
        self.down, self.registered = False, None
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.server.lms, self.url = self, f"http://localhost:{self.server.server_port}"
        self.registration = own = Registration().set_iss(self.url).set_client_id("client")
        own.set_deployment_id("one").set_oidc_login_url(f"{tool}/lti/login")
        own.set_launch_url(f"{tool}/lti/launch").set_deeplink_launch_url(f"{tool}/lti/launch")
        own.set_platform_private_key(key_pair("lms")[0]).set_platform_public_key(key_pair("lms")[1])
        own.set_tool_key_set_url(f"{tool}/lti/keys")
        self.platform = Platform(registration=own)
        self.details = {"name": "Test LMS", "issuer": self.url, "client_id": "client"}
        self.details |= {f"{n}_url": f"{self.url}/{n}" for n in ("login", "token", "keys")}
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def login_url(self, who, role="Learner", item="", course="course"):
        """With no item, it asks the tool what to link to."""
        login = Login(None, self.platform)
        login.set_lti_message_hint(json.dumps([role, item, course]))
        return login.initiate_login(who)

    def launch(self, query, seconds=300, **claims):
        """The form that the browser takes to the tool."""
        role, item, course = json.loads(query["lti_message_hint"])
        message = Message(SimpleNamespace(get_data=query), self.platform)
        roles = [name if "/" in name else ROLE + name for name in role.split()]
        message.set_user_data(query["login_hint"], roles, query["login_hint"].title(), "a@b.test")
        message.set_launch_context_claim(course, context_title="Maths 101")
        message.set_id_token_expiration(seconds).set_extra_claims(claims)
        if not item:
            message.set_dl(f"{self.url}/chosen", accept_types={"ltiResourceLink"})
        else:
            message.set_resource_link_claim(item, title=f"Week {item}")
            message.set_custom_parameters_claim(self.items.get(item, {}).get("custom", {}))
            message.set_ags(f"{self.url}/items", f"{self.url}/items/{item}?type=1")
            message.set_nrps(f"{self.url}/members?limit=2")
        return message.lti_launch()

    def chosen(self, form):
        (item,) = self.platform.validate_deeplinking_resp(form)
        self.items[name := str(len(self.items) + 1)] = item
        return name

    def answer(self, path, request):
        query = request.get_data
        if path == "/frame":
            url = escape(self.login_url(**query))
            style = "border:0;width:100%;height:96vh"
            return (
                200,
                f'<meta name=viewport content="width=device-width"><body style="margin:0">'
                f'<iframe src="{url}" style="{style}"></iframe>',
            )
        if path == "/login":
            form = self.launch(query)
            fields = "".join(f'<input name={n} value="{form[n]}">' for n in ("state", "id_token"))
            start = f'<form method=post action="{form["launch_url"]}" hidden>'
            return 200, f"{start}{fields}</form><script>document.forms[0].submit()</script>"
        if path == "/chosen":
            return 200, f"Added item {self.chosen(request.form_data)}"
        if path == "/keys":
            return 200, self.platform.get_jwks()
        if path == "/configuration" and request.headers["Authorization"]:
            names = {"authorization_endpoint": "login", "token_endpoint": "token"}
            names |= {"jwks_uri": "keys", "registration_endpoint": "register"}
            return 200, {name: f"{self.url}/{end}" for name, end in names.items()} | {
                "issuer": query.get("issuer", self.url),
                "https://purl.imsglobal.org/spec/lti-platform-configuration": {},
            }
        if path == "/register" and request.headers["Authorization"] == "Bearer permit":
            self.registered = request.json
            return 200, request.json | {"client_id": "client"}
        return (503, {}) if self.down else self.serve(path, request)

    def serve(self, path, request):
        if path == "/token":
            return 200, self.platform.get_access_token(request.form_data)
        if path == "/members":
            request.get_data["page"] = int(request.get_data.get("page", 1))
            service = Members(request, self.platform, f"{self.url}/members")
            handler, named = service.handle_get_members, {}
        elif path.endswith("/scores") and request.get_data == {"type": "1"}:
            service = Grades(request, self.platform, f"{self.url}/items")
            handler, named = service.handle_update_score, {"line_item_id": path.split("/")[2]}
        else:
            return 404, {}
        service.lms = self
        response = service.handle_resp(handler, **named)
        return response.code, response.result or {}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        request = SimpleNamespace(method=self.command, headers=self.headers)
        request.get_data, request.form_data = dict(parse_qsl(url.query)), dict(parse_qsl(body))
        request.json = json.loads(body) if body.startswith("{") else None
        status, content = self.server.lms.answer(url.path, request)
        page = isinstance(content, str)
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if page else "application/json")
        if not page and "next" in content:
            self.send_header("Link", f'<{content["next"]}>; rel="next"')
        self.end_headers()
        self.wfile.write((content if page else json.dumps(content)).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass
