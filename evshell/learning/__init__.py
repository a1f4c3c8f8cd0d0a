"""Rules and masses fitted to labelled cases."""
