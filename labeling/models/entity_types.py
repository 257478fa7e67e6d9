from django.db import models

from annexa.models import Project


class EntityType(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="entity_types")
    name = models.CharField(max_length=100)
    # A passage, such as a risk phrase, may hold entities.
    is_passage = models.BooleanField(default=False)
    colour = models.CharField(max_length=7)
    key = models.CharField(max_length=1, blank=True)
    guideline = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="entity_type_names_differ")]

    def __str__(self) -> str:
        return self.name
