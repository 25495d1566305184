# A smooth regressor, whose interval widens away from the rows.
estimator:
  _target_: gwmatter.learn.regressors.GaussianProcess
  logged: [lambda_tilde]
  unused: null # a column to ignore
search:
  unused: [null, total_mass]
