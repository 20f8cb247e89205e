# A simulated UK motor book. Change anything here, then run: reportgen build spec.yaml --out pack
kind: monitoring
title: Private motor (simulated)
as_at: 2025-03-31            # the date at which claims are valued; any reported later are left out
currency: GBP
data:
  policies: policies.parquet
  columns: {period: quarter, exposure: exposure}
  claims:
    file: claims.parquet
    match_on: policy
    claim_id: claim
    amount: cost
    loss_date: loss_date
    report_date: report_date # without this, only quarters that ended a year ago could be judged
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
    card: {owner: Motor pricing, tier: 1, version: "4.2"}
