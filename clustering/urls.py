from django.urls import path

from clustering.views import companies, decisions, documents, evaluation, groups, overview, review, runs

urlpatterns = [
    path("clusters/", overview.clusters, name="clusters"),
    path("clusters/set-aside/", overview.documents_set_aside, name="set-aside"),
    path("clusters/append/", runs.append, name="cluster-append"),
    path("clusters/settings/", runs.settings, name="clustering-settings"),
    path("clusters/choices/", groups.choices, name="cluster-choices"),
    path("clusters/<int:cluster_id>/", groups.cluster, name="cluster"),
    path("clusters/authors/<int:subcluster_id>/", groups.author, name="author"),
    path("documents/<int:document_id>/cluster/", documents.document, name="document"),
    path("near-merges/", review.merge_review, name="merge-review"),
    path("near-merges/pair/", review.next_pair, name="merge-pair"),
    path("near-merges/decide/", decisions.decide, name="cluster-decide"),
    path("near-merges/decisions/", decisions.log, name="cluster-decisions"),
    path("near-merges/decisions/<int:decision_id>/undo/", decisions.undo, name="cluster-undo"),
    path("ground-truth/", evaluation.evaluation, name="evaluation"),
    path("ground-truth/table/", evaluation.truth_file, name="ground-truth-file"),
    path("ground-truth/sweep/", evaluation.start_sweep, name="threshold-sweep"),
    path("companies/", companies.companies, name="companies"),
    path("companies/changes/", companies.companies, {"only_changes": True}, name="author-changes"),
    path("companies/changes/table/", companies.changes_file, name="author-changes-file"),
    path("companies/of/<int:document_id>/", companies.company, name="company"),
]
