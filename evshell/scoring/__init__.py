"""How well a knowledge base does on labelled cases."""
