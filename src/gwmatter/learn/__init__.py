"""Everything that knows arrays and no physics.

A ``dataset`` is divided by ``splits``. ``fitting`` turns an estimator into a ``model``, ``tuning``
chooses its settings, ``evaluation`` does both on every fold, and ``scoring`` judges the result.
``interface`` holds the contracts between them. The other modules are estimators and samplers:
configs and saved models name their classes, so their paths are fixed.
"""
