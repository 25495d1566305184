_target_: gwmatter.remnant.mergers.Mergers
classifier: c # a: prompt or not; b: three classes; c: four
max_mass: false # also give the model the EOS's maximum mass
evidence: null # keep only these kinds of row: [time,class] leaves out the model-labelled ones
# embedded:mergers is the first 217 rows alone. Your own table is CSV or JSON, or a folder of the
# CoRe database. A list joins tables: [embedded,mine.csv]
path: embedded
columns: null # gwmatter's names for your columns: {total_mass:Mtot}
classes: null # gwmatter's classes for your codes: {0:prompt,1:not_prompt}
