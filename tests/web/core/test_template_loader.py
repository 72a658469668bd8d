def test_a_page_is_sent_without_its_templates_indentation(school):
    school.student()
    page = school.teacher.get(school.url + "gradebook").content.decode()
    assert "\n<tr>" in page and "\n " not in page
