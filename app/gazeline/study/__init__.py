"""Analysis of recordings, studies and videos: fixations, areas, looks, reports and BIDS."""
