# An out-of-time back-test of a model that leaves out region: APPROVE_WITH_CONDITIONS.
kind: validation
title: Private motor
as_at: 2025-12-31
currency: GBP
house: house.yaml
prepared_by: Validation analyst
data:
  policies: work/validation.parquet
  columns: {period: quarter, exposure: exposure, claim_count: claims, claim_amount: incurred}
  features:
    - {name: driver_age, label: Driver age, bands: [25, 30, 40, 50, 60, 70]}
    - {name: ncd_years, label: No-claims years}
    - {name: mileage, label: Annual mileage, bands: [5000, 7000, 9000, 12000]}
    - {name: vehicle_group, label: Vehicle group, bands: [10, 15, 20, 25, 30]}
    - {name: region, label: Region, rated: false}
    - {name: business, label: Business, rated: false}
samples: {train: 2023, holdout: 2024}
models:
  - id: theft-frequency
    name: Theft frequency
    target: frequency
    predicted: national_frequency
    challenger: gbm_frequency
    factor_tables: {old: rating_old.csv, new: rating_new.csv}
    card:
      purpose: Sets the theft part of the technical price.
      version: "2.0"
      owner: Motor pricing
      method: A Poisson GLM with main effects only.
      data: Policies in force during 2023.
      assumptions: The effects of the rating factors multiply.
      limitations: It has no geographic factor.
      tier: 2
      tier_reasons: It is used in every quote, but is a small part of the price.
review:
  scope: The frequency model's fit to 2024. Severity and the rating engine's loadings are outside it.
  validator: Model validation team
  independence: The team reports to the chief risk officer, and took no part in building the model.
  models:
    theft-frequency:
      conceptual_soundness: {outcome: satisfactory, reason: A Poisson GLM suits counts of this size.}
      implementation: {outcome: satisfactory, reason: A thousand quotes were priced again and all agreed.}
      documentation: {outcome: needs_improvement, reason: The choice of bands is not explained.}
      responses:
        factor-region: {text: Region will be added., owner: Motor pricing, due: 2026-06-30}
        challenger: {text: It will be compared again once region is in., owner: Motor pricing, due: 2026-06-30}
        documentation: {text: The paper will be extended., owner: Motor pricing, due: 2026-03-31}
      opinion:
        outcome: approve_with_conditions
        date: 2025-12-15
        conditions: [Region is added by 30 June 2026., 'Until then, a regional loading is applied and monitored.']
