from labeling.annotation.drafts import editing


def apply_change(project, user, document, change, kind="edit", notify=True):
    with editing(project, user, [document], kind, notify=notify) as (draft,):
        draft.work.apply(change)
