"""Write cells.h5ad in the current folder: the simulated cells that the tutorial scores."""

import anndata
import numpy as np
import pandas as pd

N_CELLS, N_COMPONENTS, N_DONORS, N_MISLABELLED = 3000, 20, 12, 3
TYPES = {"CD4 T": 0.35, "CD8 T": 0.2, "B": 0.15, "NK": 0.1, "Monocyte": 0.17, "Dendritic": 0.03}

rng = np.random.default_rng(0)
names = np.array(list(TYPES))
types = rng.choice(len(TYPES), N_CELLS, p=list(TYPES.values()))
donors = rng.integers(N_DONORS, size=N_CELLS)
batches, stress = donors % 2, rng.normal(size=N_CELLS)

centres = rng.normal(0, 2, (len(TYPES), N_COMPONENTS))
centres[1] = centres[0] + rng.normal(0, 0.5, N_COMPONENTS)  # The two kinds of T cell overlap.
corrected = rng.normal(centres[types] + rng.normal(0, 0.3, (N_DONORS, N_COMPONENTS))[donors])
corrected[:, -1] += 2 * stress
uncorrected = corrected.copy()
uncorrected[:, 0] += 6 * batches * (names[types] == "Monocyte")  # A batch effect.

labels = names[types]
labels[np.flatnonzero(labels == "B")[:N_MISLABELLED]] = "NK"
obs = pd.DataFrame(
    {
        "cell_type": labels,
        "donor": [f"donor{donor + 1}" for donor in donors],
        "batch": np.array(["first", "second"])[batches],
        "treatment": np.where(donors < N_DONORS / 2, "control", "drug"),  # It has no effect.
    },
    index=[f"cell{i}" for i in range(N_CELLS)],
    dtype="category",
).assign(percent_mito=5 * np.exp(0.3 * stress), n_counts=rng.integers(1000, 9000, N_CELLS))


def principal_components(points):
    centred = points - points.mean(axis=0)
    return centred @ np.linalg.svd(centred, full_matrices=False).Vh.T


obsm = {"X_pca": principal_components(uncorrected), "X_corrected": principal_components(corrected)}
anndata.AnnData(obs=obs, obsm=obsm).write_h5ad("cells.h5ad")
