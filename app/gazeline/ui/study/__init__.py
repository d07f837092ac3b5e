"""Running a study, drawing its areas and getting its results."""
