"""What a network does at one epoch, as typed results. None needs more than a snapshot."""
