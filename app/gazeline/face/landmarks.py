"""The landmarks that have names, by their numbers in the face mesh. Pairs hold the person's right side first."""

EYE_CORNERS = [33, 133, 362, 263]
"""Right outer, right inner, left inner, left outer."""
UPPER_LIDS, LOWER_LIDS = [159, 386], [145, 374]
BROW_TOPS, UNDER_EYES, CHEEKBONES = [105, 334], [230, 450], [117, 346]
FOREHEAD, NOSE_BRIDGE, NOSE_TIP, UNDER_NOSE_TIP = 10, 168, 4, 1
NOSE_WINGS, MOUTH_CORNERS = [98, 327], [61, 291]

EYE_REGION = [*EYE_CORNERS, *BROW_TOPS, *UNDER_EYES]
STEADY = [NOSE_BRIDGE, NOSE_TIP, *BROW_TOPS, *CHEEKBONES, *NOSE_WINGS]
"""Points that a blink or a glance leaves alone."""
