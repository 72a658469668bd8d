from django.urls import path

from tutorloop.web.courses import views

urlpatterns = [
    path("courses", views.courses, name="courses"),
    path("new-course", views.new_course, name="new-course"),
    path("questions.xlsx", views.template, name="template"),
    path("courses/<slug>/copy", views.copy_course, name="copy-course"),
    path("courses/<slug>/update", views.update_course, name="update-course"),
    path("courses/<slug>/download", views.download_course, name="download-course"),
]
