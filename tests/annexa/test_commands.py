import pytest
from django.core.management import CommandError, call_command

from annexa.commands import Outcome, ProjectCommand
from annexa.models import Project


class Creating(ProjectCommand):
    creates_project = True

    def run_on(self, project, progress, options):
        return Outcome("")


class Finding(Creating):
    creates_project = False


@pytest.mark.parametrize("name", ["", " ", "x" * 101, "a\0b"])
def test_a_command_refuses_a_name_that_the_pages_would(db, name):
    with pytest.raises(CommandError, match="1 to 100 printable"):
        call_command(Creating(), project=name)
    assert not Project.objects.exists()


def test_spaces_in_a_name_make_no_second_project(db):
    for command, name in ((Creating, " Year  2024"), (Creating, "Year 2024"), (Finding, " Year  2024")):
        call_command(command(), project=name)
    assert Project.objects.get().name == "Year 2024"
