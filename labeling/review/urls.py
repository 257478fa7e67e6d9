from django.urls import path

from labeling.review.views import agreement, audit, conflicts, grid, threshold

urlpatterns = [
    path("review/", grid.grid, name="review"),
    path("review/decide/", grid.decide, name="review-decide"),
    path("review/undo/", grid.undo, name="review-undo"),
    path("conflicts/", conflicts.conflict_list, name="conflicts"),
    path("conflicts/resolve/", conflicts.resolve, name="conflict-resolve"),
    path("conflicts/undo/", conflicts.undo, name="conflict-undo"),
    path("agreement/", agreement.overview, name="agreement"),
    path("agreement/share/", agreement.set_share, name="agreement-share"),
    path("agreement/<int:document_id>/settle/", agreement.settle, name="agreement-settle"),
    path("agreement/settlements/<int:settlement_id>/undo/", agreement.unsettle, name="agreement-unsettle"),
    path("audit/", audit.overview, name="audit"),
    path("audit/draw/", audit.draw, name="audit-draw"),
    path("audit/withdraw/", audit.withdraw, name="audit-withdraw"),
    path("settings/propagation/", threshold.threshold, name="propagation-settings"),
]
