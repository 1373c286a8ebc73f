"""Real architectures and tokenisers at toy sizes."""

from linernotes.features.text.captions import caption_words
from tests.samples import GENRES, STYLES


def write_tiny_gpt2(folder):
    """A real GPT-2 and tokeniser, small enough to train in a second."""
    import torch
    from tokenizers import ByteLevelBPETokenizer
    from transformers import GPT2Config, GPT2Model, PreTrainedTokenizerFast

    folder.mkdir(exist_ok=True)
    pairs = ByteLevelBPETokenizer()
    text = [f" {genre} mix the best {genre} by artist1" for genre in GENRES] * 2
    pairs.train_from_iterator(text, vocab_size=300, special_tokens=["<|endoftext|>"], show_progress=False)
    pairs.save(str(folder / "tokenizer.json"))
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_file=str(folder / "tokenizer.json"), eos_token="<|endoftext|>"
    )
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"vocab_size": len(tokenizer), "n_embd": 32, "n_layer": 2, "n_head": 2}
    GPT2Model(GPT2Config(**sizes, bos_token_id=0, eos_token_id=0)).save_pretrained(folder)
    return folder


def write_tiny_bert(folder):
    """Untrained, with weights large enough that a caption's words show at [CLS]."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        *GENRES,
        *sorted(set(caption_words(" ".join(STYLES.values())))),
    ]
    BertTokenizer({word: at for at, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(words) + 1, initializer_range=0.2, **sizes)).save_pretrained(folder)
    return folder
