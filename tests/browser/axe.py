"""axe-core, the accessibility checker, for any open page."""

from axe_playwright_python.sync_playwright import Axe


def serious_faults(page):
    """What axe-core rates serious or critical on the page as it is now, a line for each place.

    Use it as `assert not serious_faults(page)`.
    """
    violations = Axe().run(page).response["violations"]
    return [
        f"{rule['id']} at {place['target']}: {place['failureSummary']}"
        for rule in violations
        if rule["impact"] in ("serious", "critical")
        for place in rule["nodes"]
    ]
