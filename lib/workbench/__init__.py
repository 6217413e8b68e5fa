"""What the workbench reads from a store: lists of cases, histories and overviews."""
