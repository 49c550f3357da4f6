"""Groups of patients with like symptoms: latent classes and five clustering algorithms."""
