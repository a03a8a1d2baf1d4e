"""Training data, augmentation, the loop and the ablation studies."""
