from axe_playwright_python.sync_playwright import Axe


def serious_faults(page):
    """What axe-core finds serious or critical, each with the elements at fault."""
    found = Axe().run(page).response["violations"]
    serious = [fault for fault in found if fault["impact"] in ("serious", "critical")]
    return [(fault["id"], [node["html"] for node in fault["nodes"]]) for fault in serious]
