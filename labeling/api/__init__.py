"""The REST API's endpoints for documents, the queue, labels and exports."""
