"""The paper's three ways to question a long article (its sections 4.3 and 5.2)."""

from collections.abc import Sequence
from dataclasses import dataclass

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import Article, Suggestion
from nightdesk.core.suggest.papers.t5.answering import Answer, Answerer
from nightdesk.core.suggest.papers.t5.findings import fuse, victim_names
from nightdesk.core.suggest.papers.t5.form import Answered, fill
from nightdesk.core.suggest.papers.t5.network import ANSWER_TOKENS
from nightdesk.core.suggest.papers.t5.passages import passages_naming, split_passages
from nightdesk.core.suggest.papers.t5.questions import Question, article_questions, victim_questions

FUSED_IN_HYBRID = ("perpetrator_mentioned", "victims", "age_group")
SHORT_ANSWER_TOKENS = 12
ARTICLES_AT_ONCE = 32

Replies = dict[Question, list[list[Answer]]]
"""For each question, the beams of each passage that it was put to."""


@dataclass(frozen=True)
class Interview:
    answerer: Answerer
    variant: str

    def revise(
        self, articles: Sequence[Article], suggestions: Sequence[Suggestion], codebook: Codebook
    ) -> list[Suggestion]:
        answered = [
            each
            for start in range(0, len(articles), ARTICLES_AT_ONCE)
            for each in self._interview(articles[start : start + ARTICLES_AT_ONCE], codebook)
        ]
        return [fill(*pair, codebook) for pair in zip(suggestions, answered, strict=True)]

    def _interview(self, articles: Sequence[Article], codebook: Codebook) -> list[Answered]:
        """Two rounds: who the victims are, and then everything else."""
        texts = [article.text or "" for article in articles]
        passages = [split_passages(text, self.answerer.tokenizer) for text in texts]
        questions = article_questions(codebook)
        who = [question for question in questions if question.field == "victims"]
        first = self._put([who] * len(articles), articles, passages, ANSWER_TOKENS)
        names = [
            victim_names([beams for question in who for beams in replies[question]], text)
            for replies, text in zip(first, texts, strict=True)
        ]
        rest = [
            [question for question in questions if question not in who]
            + [question for name in found for question in victim_questions(codebook, name)]
            for found in names
        ]
        second = self._put(rest, articles, passages, SHORT_ANSWER_TOKENS)
        return [
            Answered(text, {q: fuse(q, replies[q], text, codebook) for q in replies}, found)
            for text, replies, found in zip(texts, second, names, strict=True)
        ]

    def _put(
        self,
        questions: Sequence[Sequence[Question]],
        articles: Sequence[Article],
        passages: Sequence[Sequence[str]],
        longest: int,
    ) -> list[Replies]:
        prompts = [
            {question: self._prompts(question, article, its_passages) for question in its_questions}
            for its_questions, article, its_passages in zip(
                questions, articles, passages, strict=True
            )
        ]
        flat = [prompt for each in prompts for some in each.values() for prompt in some]
        answers = self.answerer.ask(flat, longest)
        return [
            {question: [answers[prompt] for prompt in some] for question, some in each.items()}
            for each in prompts
        ]

    def _prompts(self, question: Question, article: Article, passages: Sequence[str]) -> list[str]:
        if question.victim:
            passages = passages_naming(question.victim, passages)
        fused = self.variant == "t5-fusion" or (
            self.variant == "t5-hybrid" and question.field in FUSED_IN_HYBRID
        )
        read = passages if fused else passages[:1]
        return [question.prompt(passage, article.published) for passage in read]
