# Component tasks, then compositions of them. No question repeats.
teacher: {question_end: ".", answer_end: ".", feedback_end: ";", right: "good", wrong: "no: {answer}."}
tasks:
  - {name: part spell, question: "spell {a}", answer: "{a:spell}"}
  - {name: part shout, question: "shout {a}", answer: "{a:upper}"}
  - {name: part double, question: "double {a}", answer: "{a:double}"}
  - {name: part reverse, question: "reverse {a}", answer: "{a:reverse}"}
  - {name: part interleave, question: "mix {a} {b}", answer: "{a,b:interleave}"}
  - {name: composition spell the third, question: "third {a} {b} {c}", answer: "{c:spell}"}
  - {name: composition shout and spell, question: "call {a} {b}", answer: "{a:upper} {b:spell}"}
  - {name: composition copy and reverse, question: "fold {a} {b}", answer: "{a}{b:reverse}"}
  - {name: composition double and shout, question: "echo {a} {b}", answer: "{a:double}-{b:upper}"}
  - {name: composition interleave and copy, question: "stir {a} {b} {c}", answer: "{a,b:interleave} {c}"}
  - {name: composition spell and reverse, question: "turn {a} {b}", answer: "{a:spell}/{b:reverse}"}
