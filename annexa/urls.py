from django.contrib.auth.views import LoginView, LogoutView
from django.urls import URLPattern, URLResolver, include, path

from annexa.api import token_views
from annexa.views import accounts, jobs, members, projects

handler400 = "annexa.views.problems.bad_request"
handler403 = "annexa.views.problems.forbidden"
handler404 = "annexa.views.problems.not_found"
handler500 = "annexa.views.problems.server_error"

sign_in = LoginView.as_view(template_name="annexa/sign_in.html", authentication_form=accounts.SignInForm)

in_project: list[URLPattern | URLResolver] = [
    path("team/invite/", members.invite, name="invite"),
    path("team/invitations/<int:link_id>/withdraw/", members.withdraw_invitation, name="withdraw-invitation"),
    path("team/<int:membership_id>/role/", members.change_role, name="change-role"),
    path("team/<int:membership_id>/remove/", members.remove_member, name="remove-member"),
    path("team/<int:membership_id>/reset/", members.reset_password, name="reset-password"),
    path("jobs/", jobs.jobs, name="jobs"),
    path("jobs/<int:job_id>/cancel/", jobs.cancel, name="cancel-job"),
    path("jobs/<int:job_id>/retry/", jobs.retry, name="retry-job"),
    path("", include("ingest.urls")),
    path("", include("clustering.urls")),
    path("", include("labeling.urls")),
]

urlpatterns = [
    path("", projects.start, name="start"),
    path("projects/", projects.projects, name="projects"),
    path("projects/new/", projects.new_project, name="new-project"),
    path("sign-in/", sign_in, name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("link/<slug:token>/", accounts.one_time_link, name="one-time-link"),
    path("account/", accounts.account, name="account"),
    path("account/tokens/", token_views.tokens, name="api-tokens"),
    path("account/tokens/<int:token_id>/revoke/", token_views.revoke, name="revoke-api-token"),
    path("api/v1/", include("annexa.api.urls")),
    path("p/<int:project_id>/", include(in_project)),
]
