# The other examples in one paper, and a pack that was expected but is missing.
kind: committee
title: Pricing models, fourth quarter
as_at: 2025-12-31
house: house.yaml
prepared_by: Committee secretary
packs:
  - work/stable
  - work/legal_reform
  - work/severity_inflation
  - work/young_drivers
  - work/lost_ranking
  - work/validation
  - {folder: work/home, name: Home escape of water, owner: Home pricing, tier: 2}
