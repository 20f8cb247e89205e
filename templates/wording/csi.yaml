score: {label: Mix by feature, abbreviation: CSI, question: Largest shift in a feature (CSI), limit: "Under {{ limits.psi_amber|significant(2) }}"}
