"""An inventory as one HTML page. Its data is JSON, which the page's script inserts only as text."""

import json
from pathlib import Path

from codemods.planner.inventory import Inventory
from codemods.report.diff import render_diff
from codemods.report.inventory import build_json_document, format_keep_candidates, format_totals
from codemods.report.style import Theme

_TEMPLATE_PATH = Path(__file__).with_name("inventory.html")


def render_html(inventory: Inventory, theme: Theme) -> str:
    """Return a self-contained page with `inventory` and its diff."""
    data = {
        "inventory": build_json_document(inventory),
        "totals": format_totals(inventory),
        "keepSetting": format_keep_candidates(inventory),
        "diffs": {
            change.primary_path: render_diff([change]).decode(errors="replace") for change in inventory.plan.changes
        },
    }
    # Without `<`, the data cannot close its script element.
    return _TEMPLATE_PATH.read_text(encoding="utf-8").replace("/*DATA*/", json.dumps(data).replace("<", "\\u003c"))
