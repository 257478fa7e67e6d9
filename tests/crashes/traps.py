import json
from pathlib import Path

from tests.installation import wait_for

# A statement that each stage makes once it is under way, and before it is done.
MIDWAY = {
    "ingest": r'INSERT INTO "?ingest_storedreading',
    "cluster": r'INSERT INTO "?clustering_placement',
    "propagate": r'INSERT INTO "?labeling_proposal',
    "export": r'"labeling_rejection"\."start"',
}


class Trap:
    """Applies to the installation's processes from their next start."""

    def __init__(self, installation):
        self.path = installation.home / "trap.json"
        installation.environment |= {"PYTHONPATH": str(Path(__file__).parent), "ANNEXA_TRAP": str(self.path)}

    def set(self, stage, victim=None):
        """Without a victim, the process that makes the statement dies."""
        draft = self.path.with_suffix(".draft")
        draft.write_text(json.dumps({"pattern": MIDWAY[stage], "victim": victim}))
        draft.replace(self.path)

    def wait_until_sprung(self, meanwhile=lambda: None):
        wait_for(lambda: meanwhile() or not self.path.exists(), pause=0.2)
