"""The paper's ablations: one recipe, trained with a part changed, at an equal budget."""
