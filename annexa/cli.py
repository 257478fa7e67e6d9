"""The `annexa` command: Django's management commands, with a help page of its own."""

import os
import sys

WRONG_CALL = 2
INTERRUPTED = 130
COMMAND_GROUPS = {
    "Start": ["demo", "serve", "status"],
    "The job, step by step": ["ingest", "cluster", "select", "import", "propagate", "export"],
    "Tools": ["evaluate", "ground-truth", "outline", "train-headings", "generate"],
    "Looking after it": ["worker", "backup", "restore", "doctor", "reset-password"],
}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "annexa.settings"
    import django
    from django.core.management import execute_from_command_line, get_commands

    verb, *arguments = sys.argv[1:] or ["--help"]
    if verb == "--version":
        from importlib.metadata import version

        print(version("annexa"))
        return
    try:
        django.setup()
    except OSError as error:
        sys.exit(f"Cannot use ANNEXA_HOME: {error}")
    if verb in ("--help", "-h", "help") and not arguments:
        print(_help_page())
        return
    module = verb.replace("-", "_")
    if module not in (*get_commands(), "help"):
        print(f"There is no command '{verb}'. 'annexa --help' lists them.", file=sys.stderr)
        sys.exit(WRONG_CALL)
    try:
        execute_from_command_line(["annexa", module, *arguments])
    except KeyboardInterrupt:
        print("Interrupted. What was done is kept.", file=sys.stderr)
        sys.exit(INTERRUPTED)


def _help_page() -> str:
    from django.core.management import get_commands, load_command_class

    lines = ["usage: annexa COMMAND [OPTIONS]", "", "Turns PDF filings into NER training data."]
    for title, verbs in COMMAND_GROUPS.items():
        lines += ["", f"{title}:"]
        for verb in verbs:
            module = verb.replace("-", "_")
            lines.append(f"  {verb:16}{load_command_class(get_commands()[module], module).help}")
    return "\n".join([*lines, "", "'annexa COMMAND --help' lists a command's options. State lives in ANNEXA_HOME."])
