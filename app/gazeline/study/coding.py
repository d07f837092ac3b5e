"""Blinks and looks of every face in a video, with their totals, as tables. Nothing is written here."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field
from typing import Any

from gazeline.storage.tables import Table
from gazeline.study.looks import SIDES, Face, Look, find_looks, has_directions
from gazeline.study.quality import find_blinks

TARGETS = ("camera", "faces", *SIDES, "unknown")
"""As they are totalled: `faces` is every other face."""


@dataclass(eq=False)
class Coding:
    looks: list[dict[str, Any]] | None = None
    """None where there are no gaze directions."""
    blinks: list[dict[str, Any]] = field(default_factory=list)
    totals: list[dict[str, Any]] = field(default_factory=list)

    def add(self, table: Table) -> None:
        """One more video's gaze CSV."""
        video, looks = {"video": table.path.stem}, defaultdict[int, list[Look]](list)
        if directed := has_directions(table):
            self.looks = self.looks or []
            for look in find_looks(table):
                looks[look.face_id].append(look)
                self.looks.append(video | asdict(look))
        for face in Face.all_in(table):
            who, blinks = video | {"face_id": face.face_id}, find_blinks(face.time_s, face.end_s, face.status).tolist()
            self.blinks += [who | {"start_s": start_s, "end_s": end_s} for start_s, end_s in blinks]
            in_view_s = float((face.end_s - face.time_s).sum())
            seconds = dict.fromkeys(TARGETS, 0.0)
            for look in looks[face.face_id]:
                seconds[look.target if look.target in seconds else "faces"] += look.end_s - look.start_s
            in_view_s = sum(seconds.values()) or in_view_s
            self.totals.append(
                who
                | {"in_view_s": round(in_view_s, 6), "blinks": len(blinks)}
                | {"blinks_per_minute": round(60 * len(blinks) / in_view_s, 4)}
                | {f"{target}_s": round(total_s, 6) if directed else None for target, total_s in seconds.items()}
            )
