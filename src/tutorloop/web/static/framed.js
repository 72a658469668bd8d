// Hands back to the LMS that framed or opened this page.

document.getElementById("back")?.submit();
if (document.getElementById("registered")) {
  (opener ?? parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
}
