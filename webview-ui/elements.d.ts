// Declares the VS Code web components that the panel uses as JSX elements.
import type { VscodeButton, VscodeTextarea } from '@vscode-elements/elements';
import type { HTMLAttributes } from 'preact';

type Props<E extends EventTarget, Own extends keyof E> = HTMLAttributes<E> & Partial<Pick<E, Own>>;

declare module 'preact' {
  namespace JSX {
    interface IntrinsicElements {
      'vscode-button': Props<VscodeButton, 'secondary' | 'disabled'>;
      'vscode-textarea': Props<VscodeTextarea, 'value' | 'label' | 'rows' | 'maxLength' | 'resize'>;
    }
  }
}
