from gazeline.storage.atomic import remove_stale_drafts, write_atomically  # noqa: F401
from gazeline.storage.folders import home_dir, profiles_dir  # noqa: F401
from gazeline.storage.outputs import check_output, unused_path  # noqa: F401
