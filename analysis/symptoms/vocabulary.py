"""The words that questionnaires use for their answers, in lower case, and the MSAS's subscales."""


def _list(text: str) -> list[str]:
    return text.split("|")


NO = {*_list("no|n|false|f|unchecked|absent|not present|negative|neg|none|-|nein|non|nee|não")}
YES = {*_list("yes|y|true|t|checked|present|positive|pos|x|+|✓|✔|ja|j|oui|si|sí|sim")}
UNANSWERED = {
    *_list("|na|n/a|n.a.|#n/a|nan|null|.|..|?|missing|unknown|not applicable|not available"),
    *_list(
        "don't know|dont know|do not know|dk|not sure|unsure|refused|declined|prefer not to say"
    ),
    *_list("prefer not to answer|no answer|not answered|not asked|not done|skipped"),
}
# Every word for no symptom is 0. The others rise in the order given.
GRADES = {
    word: grade and 100 * grade + place
    for grade, words in enumerate(
        (
            "no|none|absent|never|not at all|did not have|not present|none of the time",
            "minimal|very mild|very little|almost never",
            "mild|slight|slightly|a little|a little bit|rarely|seldom|low|several days|a little "
            "of the time",
            "moderate|moderately|some|somewhat|occasionally|sometimes|medium|some of the time",
            "quite a bit|quite a lot|moderately severe|often|frequently|more than half the "
            "days|a good bit of the time",
            "severe|severely|a lot|high|very often|usually|most|most of the time|yes",
            "very severe|very much|almost constantly|almost always|nearly every day",
            "extreme|extremely|overwhelmingly|always|constantly|all of the time",
        )
    )
    for place, word in enumerate(_list(words))
}

# The Memorial Symptom Assessment Scale (Portenoy and others 1994).
MSAS = {
    "Physical": _list(
        "lack of energy|pain|feeling drowsy|change in the way food tastes|nausea|dry mouth"
        "|constipation|lack of appetite|feeling bloated|dizziness|weight loss|vomiting"
    ),
    "Psychological": _list(
        "difficulty sleeping|worrying|difficulty concentrating|feeling sad|feeling irritable"
        "|feeling nervous"
    ),
}
