as_at: '2024-12-31'
commentary:
- period: '2023'
  section: scorecard
  text: A **simulated** book.
currency: GBP
data:
  columns:
    claim_amount: amount
    claim_count: claims
    exposure: exposure
    period: period
  features:
  - age
  - region
  policies: book.parquet
ledger: ledger
look:
  sections:
  - scorecard
models:
- challenger: rival
  id: motor
  predicted: predicted
  target: frequency
periods:
  current: '2023'
  reference: '2021'
prepared_by: Pricing actuary
replicates: 200
title: Test book
