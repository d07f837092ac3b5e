"""Which of a folder's files are taken for videos. Here, so that asking loads no decoder."""

VIDEO_SUFFIXES = (
    ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".mpg", ".mpeg", ".mts", ".m2ts", ".ts", ".vob",
    ".flv", ".3gp", ".ogv", ".mxf", ".dv", ".mjpeg", ".h264", ".hevc",
)  # fmt: skip
