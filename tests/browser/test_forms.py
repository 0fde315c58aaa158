"""What a page does by itself must not undo what its user is doing."""

from playwright.sync_api import expect

from tests.factories import add_title


def test_a_late_answer_does_not_call_the_user_back_from_a_link(project, ada, visit):
    add_title(project, "Zorvik kettle")
    page = visit(ada, f"/projects/{project.pk}/")
    held = []
    page.route("**/find-candidates/", lambda route: held.append(route))
    with page.expect_request("**/find-candidates/"):
        page.get_by_role("button", name="Find candidates").click()

    def answer_first(route):
        with page.expect_request_finished(lambda request: request == held[0].request):
            held[0].fulfill(json={})
        page.wait_for_timeout(300)  # time enough for a reload to set in
        route.continue_()

    page.route("**/imports/", answer_first)
    page.get_by_role("link", name="Import more").click()
    expect(page.get_by_label("Files to import")).to_be_attached()


def test_a_live_region_is_not_swapped_in_the_middle_of_a_click(project, ada, visit):
    add_title(project, "Zorvik kettle")
    page = visit(ada, f"/projects/{project.pk}/")
    page.get_by_role("link", name="Import more").hover()
    page.mouse.down()
    add_title(project, "Oxmere lamp")
    page.evaluate("""async () => {
        const { refresh } = await import("/static/js/dom.js");
        await refresh([document.getElementById("standing")]);
    }""")
    page.mouse.up()
    expect(page.get_by_label("Files to import")).to_be_attached()
