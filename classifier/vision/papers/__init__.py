"""The algorithms of Vilàs (2018) and of Sicre et al. See docs/methods.md.

Every command loads this, so scikit-learn and scikit-image are imported only where they are used.
`exporting` imports TensorFlow, and belongs to the child process alone.
"""
