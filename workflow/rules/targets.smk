# The parts that this preset asks for. Each is a section of the report, a target, and a stage of DVC's.
if P.pairs:
    study.add_part("editing", EDIT_SECTION, rules.edit_section.output.section)
if P.cases:
    study.add_part("cases", CASE_SECTION, rules.case_section.output.section)
if P.words.trials or P.words.audits:
    study.add_part("words", WORD_SECTION, rules.word_section.output.section)
if P.audits:
    study.add_part("audits", AUDIT_SECTION, rules.audit_section.output.section)
for slug, one in STUDIES.items():
    study.add_part(one.name, STUDY_SECTION, rules.study_section.output.section.format(part=one.name, runs=slug))
if P.behaviours:
    study.add_part("reached", REACHED_SECTION, rules.reached_section.output.section)
study.share({AGENT: rules.agent.output.description, POSES: rules.index_poses.output.pose_index, OBSERVER: PLANS})


# A part's target ends with a report on every part that is built so far.
for part in study.sections:

    rule:
        name:
            study.target_of(part)
        input:
            build.report_so_far,


rule walker:
    input:
        rules.train_walker.output,


rule pose_index:
    input:
        rules.index_poses.output,
