from django.urls import include, path, re_path

from tutorloop.web.editor.views import file_editor, workspace

_in_course = [
    path("edit", workspace.lessons, name="workspace"),
    path("arrange", workspace.arrange, name="arrange"),
    path("publish", workspace.publish, name="publish"),
    path("versions", workspace.versions, name="versions"),
    path("versions/<int:release>", workspace.compare, name="compare"),
    path("edit/<file>", file_editor.editor, name="editor"),
    re_path(
        r"^edit/(?P<file>[^/]+)/(?P<action>delete|discard)$", workspace.remove, name="remove-file"
    ),
    re_path(
        r"^edit/(?P<file>[^/]+)/(?P<action>save|preview|insert|graph)$",
        file_editor.act,
        name="editing",
    ),
]
urlpatterns = [path("courses/<slug>/", include(_in_course))]
