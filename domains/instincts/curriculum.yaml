# The tasks of `asp-playgol agent --demo`. Copy this file, change it, and pass it to --curriculum.
# docs/agent-curriculum.md describes the format. Unless `draw` says otherwise, each slot is a new random word.
teacher:
  question_end: "?"
  answer_end: "!"
  feedback_end: "|"
  right: ["yes", "well done"]
  wrong: "no, it is {answer}"

tasks:
  - {name: repeat, question: "repeat {a}", answer: "{a}"}
  - {name: pick a word, question: "middle of {a} {b} {c}", answer: "{b}"}
  - name: capitals
    question: "capital of {a}"
    answer: "{a:code}"
    draw: {a: [avalon, brigadoon, lilliput, oz, utopia]}
  - {name: spell, question: "spell {a}", answer: "{a:spell}"}
  - {name: join words, question: "join {a}", answer: "{a:hyphenate}", draw: {a: words}}
  - {name: drop a letter, question: "behead {a}", answer: "{a:rest}"}
  - {name: drop vowels, question: "shorten {a}", answer: "{a:consonants}"}
  - {name: double letters, question: "double {a}", answer: "{a:double}"}
  - {name: swap, question: "swap {a} and {b}", answer: "{b} {a}"}
  - {name: concatenate, question: "glue {a} to {b}", answer: "{a}{b}"}
  - {name: interleave, question: "mix {a} with {b}", answer: "{a,b:interleave}"}
  - {name: reverse, question: "reverse {a}", answer: "{a:reverse}"}
  - name: either rule
    forms:
      - {question: "{a} twice", answer: "{a}{a}"}
      - {question: "{a} loudly", answer: "{a:upper}"}
  - name: same word
    forms:
      - {question: "is {a} the same as {a}", answer: "yes"}
      - {question: "is {a} the same as {b}", answer: "no"}
  - {name: longer word, question: "longer {a} {b}", answer: "{a,b:longest}"}
  - {name: count vowels, question: "vowels in {a}", answer: "{a:vowels length}"}
  - {name: add, question: "{a} plus {b}", answer: "{a,b:sum}", draw: {a: number, b: number}}
  - {name: spell and double, question: "both {a} {b}", answer: "{a:spell}/{b:double}"}
