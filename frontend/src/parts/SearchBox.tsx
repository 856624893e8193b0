import { useEffect, useId, useRef, useState, type KeyboardEvent } from "react";
import { Icon } from "../ui/Icon";
import { Refusal } from "../ui/Notice";
import { useSettled } from "../ui/useSettled";
import { useMatches, type Match } from "./useMatches";
import "./SearchBox.css";

interface Props {
  label: string;
  placeholder: string;
  /** A key that moves the focus here from anywhere. */
  shortcut?: string;
  accepts?: (match: Match) => boolean;
  onChoose: (match: Match) => void;
}

function useShortcut(key: string | undefined) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focus = (event: globalThis.KeyboardEvent) => {
      const isTyping = event.target instanceof Element && event.target.closest("input, dialog");
      if (event.key !== key || isTyping) return;
      event.preventDefault();
      input.current?.focus();
    };
    addEventListener("keydown", focus);
    return () => removeEventListener("keydown", focus);
  }, [key]);
  return input;
}

export function SearchBox({ label, placeholder, shortcut, accepts, onChoose }: Props) {
  const [text, setText] = useState("");
  const [active, setActive] = useState(0);
  const [isFocused, setFocused] = useState(false);
  // Enter may come before the results do.
  const [isEntered, setEntered] = useState(false);
  const input = useShortcut(shortcut);
  const id = useId();

  const q = useSettled(text.trim());
  const found = useMatches(q);
  const isReady = q === text.trim() && found.isComplete;
  const matches = found.matches.filter(accepts ?? Boolean);
  const isOpen = isFocused && text.trim() !== "";

  function choose(match: Match | undefined) {
    setEntered(false);
    if (!match) return;
    setText("");
    input.current?.blur();
    onChoose(match);
  }
  useEffect(() => {
    if (isEntered && isReady) choose(matches[active]);
  });

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: matches.length - 1 }[event.key];
    if (step !== undefined) setActive((active + step) % (matches.length || 1));
    else if (event.key === "Enter") setEntered(isOpen);
    else if (event.key === "Escape") input.current?.blur();
    else return;
    event.preventDefault();
  }

  return (
    <div className="search">
      <Icon name="search" />
      <input
        ref={input}
        role="combobox"
        aria-label={label}
        aria-expanded={isOpen}
        aria-controls={id}
        aria-activedescendant={isOpen ? `${id}-${active}` : undefined}
        placeholder={placeholder}
        spellCheck={false}
        autoComplete="off"
        value={text}
        onChange={(event) => {
          setText(event.target.value);
          setActive(0);
          setEntered(false);
        }}
        onKeyDown={onKeyDown}
        onFocus={() => setFocused(true)}
        onBlur={() => setFocused(false)}
      />
      {shortcut && <kbd>{shortcut}</kbd>}
      {isOpen && (
        // The box must keep the focus until the click is through.
        <div className="search-results" onMouseDown={(event) => event.preventDefault()}>
          <ul id={id} role="listbox" aria-label="Matches">
            {matches.map((match, index) => (
              <li
                key={index}
                id={`${id}-${index}`}
                className="row"
                role="option"
                aria-selected={index === active}
                onPointerMove={() => setActive(index)}
                onClick={() => choose(match)}
              >
                <span className="caption">{match.kind}</span>
                <strong className="truncated">{match.name}</strong>
                <span className="caption">{match.detail}</span>
              </li>
            ))}
          </ul>
          {matches.length === 0 && (
            <p className="muted">{isReady ? "Nothing matches." : "Searching…"}</p>
          )}
          <Refusal error={found.failure} />
        </div>
      )}
    </div>
  );
}
