from gazeline.study.analysis import analyse  # noqa: F401
