# A simulated UK motor book. Change anything here, then run: reportgen build spec.yaml --out pack
kind: monitoring
title: Private motor (simulated)
as_at: 2025-06-30            # the date at which claims are valued
currency: GBP
data:
  policies: policies.parquet
  columns: {period: quarter, exposure: exposure, claim_count: claims, claim_amount: incurred}
  features:
    - {name: driver_age, label: Driver age, bands: [25, 30, 40, 50, 60, 70]}
    - {name: ncd_years, label: No-claims years}
    - {name: mileage, label: Annual mileage, bands: [5000, 7000, 9000, 12000]}
    - {name: vehicle_group, label: Vehicle group, bands: [10, 15, 20, 25, 30]}
    - {name: vehicle_age, label: Vehicle age, bands: [3, 6, 9, 12, 15]}
    - {name: region, label: Region}
    - {name: business, label: Business, rated: false}
periods:
  reference: {from: 2023Q1, to: 2023Q4}
  current: 2024Q4            # try 2024Q2, before the drift began
models:
  - id: motor-frequency
    name: Motor frequency GLM
    target: frequency
    predicted: glm_frequency
    challenger: gbm_frequency
    development:             # without this, the last mature quarter would be judged
      reported: {6: 0.96, 9: 0.99}
    card: {owner: Motor pricing, tier: 1, version: "4.2"}
