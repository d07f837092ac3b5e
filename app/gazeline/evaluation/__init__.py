"""Error on a labelled folder: predict, compare with the labels, summarise, present."""
