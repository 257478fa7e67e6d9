"""Schemathesis makes up requests from the schema, valid and not, and sends them to the test server."""

import os

import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from annexa.api.reference import openapi
from annexa.api.tokens import create_token
from annexa.jobs import documents_changed
from labeling.annotation.entity_types import create_type
from labeling.export.options import ExportOptions
from labeling.export.transfers import start_export
from tests.samples import add_document, run_jobs

EXAMPLES = int(os.environ.get("API_EXAMPLES", 5))
CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


def test_no_request_causes_a_server_error(live_server, project, manager, annotator):
    for name in ("Alpha", "Beta", "Gamma"):
        document = add_document(
            project, name, f"# 1. Généralités\nLa société {name} est constituée.\n# 2. Capital\nNul"
        )
    job = documents_changed(project)
    export = start_export(project, manager, ExportOptions("jsonl"))
    run_jobs()
    # Made-up ids would stop nearly every request at the lookup.
    real = {
        "project_id": project.pk,
        "document_id": document.pk,
        "number": 1,
        "reading": document.reading_id,
        "type_id": create_type(project, "Company").pk,
        "cluster_id": project.clusters.first().pk,
        "job_id": job.pk,
        "export_id": export.pk,
        "membership_id": annotator.memberships.get().pk,
    }
    session = requests.Session()
    session.trust_env = False
    authorisation = {"Authorization": f"Bearer {create_token(manager, 'generated')}"}
    operations = [result.ok() for result in schemathesis.openapi.from_dict(openapi()).get_all_operations()]
    succeeded = set()

    for operation in sorted(operations, key=lambda each: (each.method == "delete", -len(each.path))):
        takes_input = operation.body or operation.query
        cases = operation.as_strategy()
        cases |= operation.as_strategy(generation_mode=GenerationMode.NEGATIVE)

        @settings(
            max_examples=EXAMPLES if takes_input else 1, phases=[Phase.generate], suppress_health_check=HealthCheck
        )
        @given(cases)
        def send(case):
            for given_values in (case.path_parameters, case.body):
                if isinstance(given_values, dict):
                    given_values.update((name, real[name]) for name in real.keys() & given_values.keys())
            response = case.call_and_validate(live_server.url, session, authorisation, checks=CHECKS)
            if response.status_code < 300:
                succeeded.add(case.operation.label)

        send()

    assert len(succeeded) > len(operations) / 2
