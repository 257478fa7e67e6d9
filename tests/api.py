"""The API as a script sees it."""

from django.test import Client

from annexa.api.tokens import create_token


class Api:
    def __init__(self, user, project=None):
        self.project = project
        self.client = Client(
            enforce_csrf_checks=True, headers={"Authorization": f"Bearer {create_token(user, 'test')}"}
        )

    def address(self, path):
        return f"/api/v1/projects/{self.project.pk}/{path}"

    def send(self, verb, path, body=None):
        if body is None:
            return self.client.generic(verb.upper(), self.address(path))
        return getattr(self.client, verb)(self.address(path), body, content_type="application/json")

    def get(self, path):
        return self.send("get", path)

    def post(self, path, **body):
        return self.send("post", path, body)

    def upload(self, path, **fields):
        return self.client.post(self.address(path), fields)
