# Requests in words, model-written before the reader was. Only the `tuning` ones may be used to improve it.
postures:
  - task: move-ego-0-0
    tuning: [a person standing, a person standing upright, a man standing tall, someone standing up straight, "a man on his feet, standing still"]
    held_out: [stand at attention, a woman standing in place, remain upright on both feet, he just stands there]
  - task: sitonground
    tuning: [a person sitting on the floor, a person sitting, a man seated on the floor, someone seated on the ground with legs stretched out, a man sitting down on the ground]
    held_out: [have a seat on the ground, a child sitting on the carpet, she sits with her legs out in front, sit on your bottom]
  - task: lieonground-up
    tuning: [a person lying on their back, "a person lying flat on the floor, facing up", a man sleeping on his back, someone lying face up on the ground, a man flat on his back]
    held_out: [lie back and look at the sky, a woman stretched out on her back, a body lying supine, rest on the floor with your belly up]
  - task: lieonground-down
    tuning: [a person lying face down, a person lying prone on the floor, a man lying on his belly, someone lying on their stomach, a man face down on the ground]
    held_out: [lie on your front, a woman sprawled face down, get flat on your tummy, he is lying with his chest on the floor]
  - task: split-1
    tuning: [a person doing the splits, a person in a deep lunge, a dancer in a split, someone doing a front split, a gymnast with legs spread wide in the splits]
    held_out: [slide into the splits, a ballerina holding a split on the floor, a cheerleader doing the splits, one leg stretched forward and the other back along the floor]
  - task: kneel
    tuning: [a person kneeling, a person kneeling on the floor, a man down on both knees, someone on their knees, a man kneeling upright on the ground]
    held_out: [get down on your knees, a woman kneeling in prayer, he kneels, a knight kneeling before the king]
  - task: bow
    tuning: [a person bowing, a person bending forward, a man leaning over to touch his toes, someone taking a deep bow, a man bent over at the waist]
    held_out: [bow to the audience, a woman stooping forward from the hips, bend over, a waiter bowing politely]
  - task: raiseleg-0.6
    tuning: [a person kicking, a person standing on one leg, a man lifting one leg high in the air, someone doing a high kick, a man balancing on one leg with the other raised]
    held_out: [hold one foot up in the air, a woman balancing on a single leg, stand like a flamingo, a karate fighter with one leg raised]
  - task: move-ego-low-0-0
    tuning: [a person crouching, a person squatting, a man in a low squat, someone squatting down, a man crouched low on his heels]
    held_out: [hunker down, a woman holding a deep squat, crouch close to the ground, a catcher squatting behind the plate]
  - task: legsup
    tuning: [a person lying with their legs in the air, lie on your back and lift both legs, feet up towards the ceiling]
    held_out: [a woman on her back with both feet raised, "lying down, legs pointing straight up", stick both legs up while lying on the floor, a man on the floor holding his legs up high]
motions:
  - task: move-ego-0-1
    tuning: [a person walking, walk forward, a man goes for a walk, take some steps ahead]
    held_out: [a woman walks down the street, start walking, he walks straight on at a normal pace, someone heading forward on foot]
  - task: move-ego-0-0.5
    tuning: [a person walking slowly, a slow stroll, inch forward, walk at 0.5 m/s]
    held_out: [amble along very slowly, an old man shuffling forward, take slow steps, she walks at a snail's pace]
  - task: move-ego-0-2
    tuning: [a person jogging, go for a light jog, run slowly, walk quickly]
    held_out: [a woman out jogging, trot forward, move ahead at 2 metres per second, he jogs at an easy pace]
  - task: move-ego-0-3
    tuning: [a person running, run forward, a man runs ahead]
    held_out: [a girl running across a field, break into a run, he is running, "run, please"]
  - task: move-ego-0-4
    tuning: [a person sprinting, run as fast as you can, run at 4 m/s]
    held_out: [dash forward at top speed, an athlete in a flat-out sprint, run very fast, race ahead as quickly as possible]
  - task: move-ego-180-1
    tuning: [a person walking backward, walk backwards, back up, take steps in reverse]
    held_out: [a woman stepping backwards, back away, he walks in reverse, retreat a few paces]
  - task: move-ego-180-2
    tuning: [a person running backward, jog backwards, move backward quickly]
    held_out: [run in reverse, a defender backpedalling fast, she jogs backward, hurry backwards]
  - task: move-ego-low-0-1
    tuning: [a person walking in a crouch, walk while crouching, duck walk, stay low and move forward]
    held_out: [sneak forward crouched down, a soldier advancing in a low crouch, walk forward while squatting, keep low as you walk]
negations:
  - {avoid: move-ego-0-0, tuning: [a person who is not standing], held_out: [don't stand up, anything but standing]}
  - {avoid: sitonground, tuning: [do not sit], held_out: [a man who isn't sitting on the floor]}
  - {avoid: lieonground-up, tuning: [never lie down], held_out: [someone who is not lying on their back]}
  - {task: move-ego-low-0-0, avoid: kneel, tuning: [crouch without kneeling], held_out: ["squat, but don't kneel", stay low without going down on your knees]}
  - {task: lieonground-down, avoid: lieonground-up, tuning: ["lie down, but not on your back"], held_out: ["a person lying on the floor, not face up"]}
  - {task: move-ego-0-1, avoid: move-ego-low-0-1, tuning: [walk without crouching], held_out: [walk forward but never crouch]}
  - {task: move-ego-0-1, avoid: move-ego-180-1, tuning: ["walk, but not backward"], held_out: [walk forward instead of backward]}
  - {task: sitonground, avoid: lieonground-up, tuning: [sit without lying down], held_out: [sit on the ground rather than lying on it]}
sequences:
  - {task: move-ego-0-1 then sitonground, tuning: ["walk, then sit down"], held_out: [a man walks forward and then sits on the floor]}
  - {task: sitonground then move-ego-0-0, tuning: ["sit, then stand up"], held_out: [stand up after sitting on the ground]}
  - {task: move-ego-0-3 then move-ego-0-0, tuning: [run and then stop], held_out: ["first run, then stand still"]}
  - {task: move-ego-0-1 then move-ego-180-1, tuning: ["walk forward, then backward"], held_out: [she walks ahead and afterwards walks backwards]}
  - {task: bow then kneel, tuning: [bow before kneeling], held_out: ["take a bow, then get on your knees"]}
  - {task: move-ego-low-0-0 then move-ego-0-3, tuning: ["crouch, then run"], held_out: [a squat followed by a run]}
  - {task: kneel then lieonground-down, tuning: [kneel and then lie face down], held_out: [kneel down before lying on your stomach]}
  - {task: move-ego-0-0 then raiseleg-0.6, tuning: ["stand, then raise a leg"], held_out: ["Stand still. Next, lift one leg."]}
  - {task: move-ego-0-1 then move-ego-0-3, tuning: [walk then run], held_out: [start by walking and then begin to run]}
  - {task: move-ego-0-1 then bow then lieonground-up, tuning: ["walk, bow, then lie on your back"], held_out: ["walk forward, then bow, and finally lie down face up"]}
impossible:
  - tuning: [a person waving hello, a bowl of soup, do a backflip, clap your hands, turn left, fly, a person playing the guitar, do a handstand, what is the capital of France, jump over the moon, a person doing push-ups, asdf qwerty, walk sideways, a dog barking, ride a bicycle, walk while juggling]
    held_out: [scratch your head, a red sports car, do a cartwheel, throw a ball, spin around on the spot, a woman swimming, climb a ladder, the stock market fell today, stand on your head, cross your arms, a man drinking coffee, levitate, salute, purple monkey dishwasher, step to the right, a sunset over the ocean, hop on a trampoline, brush your teeth, run while carrying a box, a person typing on a laptop]
