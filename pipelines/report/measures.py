"""What each measure means, in the order in which the report shows them."""

from linernotes.models.scoring.scores import METRICS

MEANINGS = {
    "cider": "Words and phrases shared with the editor's caption. Rare ones count most. "
    "0 is none, and an exact copy gets up to 1,000.",
    "unsupported": "The percentage of captions with a claim that the fact check cannot support from the "
    "tracks. Lower is better.",
    "distinct": "The number of different captions in a hundred.",
    "novel": "The percentage of captions that are not copies of a training caption.",
    "vocab": "The number of different words in all the captions.",
    "bertscore": "How near the meaning is to the editor's, by a language model, up to 100. "
    "Even unrelated captions score high, so read only the difference.",
    "meteor": "Words shared with the editor's caption, counting stems and synonyms too, from 0 to 100.",
    "rouge_l": "The longest series of words that both captions have in the same order, from 0 to 100.",
    "bleu1": "The share of words that are in the editor's caption too, from 0 to 100. "
    "Captions that are too short lose points.",
    "bleu2": "Like BLEU-1, with phrases of two words too.",
    "bleu3": "Like BLEU-1, with phrases of up to three words.",
    "bleu4": "Like BLEU-1, with phrases of up to four words.",
}
LABELS = {metric: METRICS[metric] for metric in MEANINGS}
