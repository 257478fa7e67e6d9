"""The metadata table: which company and year each document belongs to."""
