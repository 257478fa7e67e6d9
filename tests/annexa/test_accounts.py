from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from annexa.accounts.links import first_account_link
from annexa.models import Membership, OneTimeLink, Role, SignInAttempt
from tests.api import Api

PASSWORD = "a long enough phrase"


def sign_up(link, name, password=PASSWORD):
    return Client().post(link, {"username": name, "password1": password, "password2": password})


def sign_in(name, password, **extra):
    return Client().post(reverse("sign-in"), {"username": name, "password": password}, **extra)


def invite(client, project, role):
    return client.post(reverse("invite", args=[project.pk]), {"role": role}).context["link"]


def reset(client, project, user):
    return client.post(reverse("reset-password", args=[project.pk, user.memberships.get(project=project).pk]))


def test_the_first_link_makes_one_administrator(db):
    link, from_an_earlier_start = first_account_link(), first_account_link()
    assert sign_up(link, "first").status_code == 302
    assert sign_up(link, "second").status_code == sign_up(from_an_earlier_start, "third").status_code == 404
    assert list(User.objects.values_list("username", "is_superuser")) == [("first", True)]


def test_a_weak_password_does_not_spend_the_link(db):
    link = first_account_link()
    assert "too common" in sign_up(link, "first", "password").text
    assert sign_up(link, "first").status_code == 302


def test_links_are_stored_hashed(db):
    token = first_account_link().split("/")[-2]
    assert token not in str(list(OneTimeLink.objects.values()))


def test_an_invitation_gives_its_role_once(project, manager, client_of):
    link = invite(client_of(manager), project, Role.REVIEWER)
    assert sign_up(link, "new").url == reverse("home", args=[project.pk])
    assert sign_up(link, "another").status_code == 404
    new = User.objects.get(username="new")
    assert (new.is_superuser, new.memberships.get().role) == (False, Role.REVIEWER)


def test_an_account_joins_a_second_project_and_never_loses_rank(project, manager, outsider, client_of):
    client_of(outsider).post(invite(client_of(manager), project, Role.REVIEWER))
    client_of(outsider).post(invite(client_of(manager), project, Role.ANNOTATOR))
    assert outsider.memberships.get(project=project).role == Role.REVIEWER


@pytest.mark.parametrize("cause", ["expired", "withdrawn", "maker demoted"])
def test_an_invitation_lapses(project, manager, client_of, cause):
    link = invite(client_of(manager), project, Role.MANAGER)
    if cause == "expired":
        OneTimeLink.objects.update(expires=timezone.now())
    elif cause == "withdrawn":
        client_of(manager).post(reverse("withdraw-invitation", args=[project.pk, project.links.get().pk]))
    else:
        manager.memberships.update(role=Role.REVIEWER)
    assert sign_up(link, "new").status_code == 404


def test_a_reset_link_sets_the_password_and_ends_other_sign_ins(project, manager, annotator, client_of):
    elsewhere = client_of(annotator)
    link = reset(client_of(manager), project, annotator).context["link"]
    Client().post(link, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert sign_in("annotator", PASSWORD).status_code == 302
    assert elsewhere.get(reverse("projects")).status_code == 302
    assert Client().get(link).status_code == 404


def test_a_reset_revokes_the_accounts_tokens_and_a_change_says_that_they_remain(project, manager, annotator, client_of):
    theirs, others = Api(annotator, project), Api(manager, project)
    new = {"new_password1": PASSWORD, "new_password2": PASSWORD}
    changed = client_of(annotator).post(reverse("account"), new | {"old_password": "annotator-password"}, follow=True)
    assert theirs.get("").status_code == 200
    Client().post(reset(client_of(manager), project, annotator).context["link"], new)
    assert (theirs.get("").status_code, others.get("").status_code) == (401, 200)
    assert "API tokens still work" in changed.text


def test_every_link_to_hand_on_has_the_public_address(project, manager, client_of, settings):
    settings.PUBLIC_URL = site = "https://annexa.example"
    assert invite(client_of(manager), project, Role.REVIEWER).startswith(site)
    assert Api(manager, project).post("invitations/", role="reviewer").json()["link"].startswith(site)
    assert client_of(manager).get(reverse("api-tokens")).context["address"].startswith(site)


def test_a_manager_cannot_take_over_an_account_that_reaches_further(project, manager, annotator, outsider, client_of):
    link = reset(client_of(manager), project, annotator).context["link"]
    Membership.objects.create(project=outsider.memberships.get().project, user=annotator, role=Role.ANNOTATOR)
    assert Client().get(link).status_code == 404
    assert reset(client_of(manager), project, annotator).status_code == 400
    administrator = User.objects.create_superuser("administrator")
    Membership.objects.create(project=project, user=administrator, role=Role.ANNOTATOR)
    assert reset(client_of(manager), project, administrator).status_code == 400
    assert reset(client_of(administrator), project, annotator).status_code == 200


def test_changing_a_password_needs_the_old_one(annotator, client_of):
    client, new = client_of(annotator), {"new_password1": PASSWORD, "new_password2": PASSWORD}
    assert client.post(reverse("account"), new | {"old_password": "wrong"}).status_code == 200
    assert client.post(reverse("account"), new | {"old_password": "annotator-password"}).status_code == 302
    assert client.get(reverse("projects")).status_code == 200
    assert sign_in("annotator", PASSWORD).status_code == 302


def test_guessing_is_stopped_for_a_while_without_locking_the_owner_out(annotator):
    for _ in range(5):
        assert "do not match" in sign_in("Annotator", "guess", HTTP_X_FORWARDED_FOR="forged").text
    assert "Too many attempts" in sign_in("annotator", "annotator-password").text
    assert sign_in("annotator", "annotator-password", REMOTE_ADDR="127.0.0.2").status_code == 302
    SignInAttempt.objects.update(made=timezone.now() - timedelta(minutes=16))
    assert sign_in("annotator", "annotator-password").status_code == 302


def test_a_project_keeps_a_manager(project, manager, annotator, client_of):
    client, own = client_of(manager), [project.pk, manager.memberships.get().pk]
    assert client.post(reverse("remove-member", args=own)).status_code == 400
    assert client.post(reverse("change-role", args=own), {"role": Role.REVIEWER}).status_code == 400
    client.post(reverse("change-role", args=[project.pk, annotator.memberships.get().pk]), {"role": Role.MANAGER})
    client.post(reverse("remove-member", args=own))
    assert list(project.memberships.values_list("user__username", "role")) == [("annotator", Role.MANAGER)]
